"""A searchable index of one's own collection."""
