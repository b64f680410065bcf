"""Archives, LMS downloads and student identity."""
