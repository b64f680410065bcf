"""The main job: from a class's submissions to the output directory."""
