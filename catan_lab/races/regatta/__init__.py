"""The Regatta: a ship sails two laps round the island, and pays a toll at each harbour (rules G1 to G5)."""
