"""The ways to a Recording: training, replaying and sweeping a penalty."""
