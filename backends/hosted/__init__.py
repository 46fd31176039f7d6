"""Models behind OpenAI's or Gemini's API."""
