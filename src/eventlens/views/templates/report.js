new Listing().attach();
