"""The methods: one folder for each family, one module for each method, and one registry."""
