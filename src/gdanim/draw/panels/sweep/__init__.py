"""The panels of a sweep. Each frame shows one value: its whole run, or its finished fit."""
