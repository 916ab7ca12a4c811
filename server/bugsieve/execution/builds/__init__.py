"""What Maven and Gradle know about a project, and how they are asked."""
