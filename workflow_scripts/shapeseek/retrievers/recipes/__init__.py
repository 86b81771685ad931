"""The named methods: their declarations, and the catalogue that resolves a name to a `MethodSpec`."""
