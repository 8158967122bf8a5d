"""Every setting, declared and validated once. Standard library only, so that help is quick."""
