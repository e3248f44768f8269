"""Packs: the small files of a study in one zip file, from which every table and figure rebuilds."""
