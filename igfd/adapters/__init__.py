"""The graphs in the shapes that LangChain's chains and agents take."""
