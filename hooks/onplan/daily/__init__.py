"""The commands of the daily loop: `status`, `start`, `log`, `stop`, `gate` and `done`."""
