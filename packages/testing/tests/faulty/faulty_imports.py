"""An entry point, and a command, that wait for Keras."""

import click
import keras

command = click.Command("version", callback=keras.version, help="Find Keras's version.")
