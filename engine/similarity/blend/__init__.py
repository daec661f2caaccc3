"""The default similarity: a calibrated mix of several kinds of evidence."""
