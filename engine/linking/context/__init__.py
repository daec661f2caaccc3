"""The default linker, a fitted model of each phrase in its context."""
