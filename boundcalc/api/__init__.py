"""One public function for each command, with its answer."""
