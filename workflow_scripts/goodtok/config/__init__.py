"""The typed settings of a study, each checked by itself."""
