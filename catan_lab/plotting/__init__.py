"""Every picture, frame and export. Results import this folder only when they are asked to draw."""
