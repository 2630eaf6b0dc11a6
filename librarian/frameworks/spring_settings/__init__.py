"""The properties of Spring and MicroProfile."""
