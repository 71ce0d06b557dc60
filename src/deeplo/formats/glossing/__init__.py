"""Interlinear texts as linguists keep them: backslash and Toolbox files, FLEx's .flextext, sheets, and lexicons."""
