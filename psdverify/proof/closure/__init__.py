"""Rules that hold on any inputs."""
