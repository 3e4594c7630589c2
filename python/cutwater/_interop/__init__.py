"""Other libraries' hooks for arrays. Nothing here imports such a library before someone else has."""
