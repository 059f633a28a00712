"""Model back ends behind one small interface."""
