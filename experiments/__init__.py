"""The papers' experiments, and what cleaning does for Whisper."""
