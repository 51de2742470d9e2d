browse();
