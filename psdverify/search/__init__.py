"""The falsifier: a search for inputs on which a black-box kernel is not PSD."""
