"""Keyphrase graph matching (Huynh, PhamNguyen and Do)."""
