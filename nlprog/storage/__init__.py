"""Models, checkpoints and run folders on disk, and their upgrades. docs/formats.md specifies them."""
