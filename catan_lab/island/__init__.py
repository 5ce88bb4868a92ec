"""What every board has in common: the places, the resources and the dice."""
