/* The textbook steps, on dense arrays. */
