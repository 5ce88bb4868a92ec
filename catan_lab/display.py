"""How a result shows itself in a notebook."""


class ShowsPicture:
    """A result whose notebook output is a picture."""

    def _repr_svg_(self) -> str | None:
        """The picture, or None if there is none to show."""
        raise NotImplementedError
