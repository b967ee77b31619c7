"""Course platforms: their rosters and downloads in, their grade files out."""
