"""The exact solver of the solo model: layers, hands, iteration, the policy and its forward flow."""
