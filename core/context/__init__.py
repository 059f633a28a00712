"""Readers of manifests, documents and research files, given their bytes."""
