"""Train networks from a recipe.

Each table of the TOML file becomes FOLDER/NAME.safetensors. If the command is interrupted, run it again to resume.
"""

from argparse import ArgumentParser, Namespace

from skphylo.cli._messages import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", help="a TOML file")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="for the weights and the checkpoints")
    parser.add_argument("--data", default=".", metavar="FOLDER", help="where the recipe's real alignments are")
    parser.add_argument("--only", metavar="NAME", help="train one table of the recipe")
    parser.add_argument("--device", default="cpu", help="a torch device, such as cuda (default: cpu)")
    parser.add_argument("--plot", metavar="FILE", help="draw the last network's training curves")


def run(arguments: Namespace) -> None:
    from skphylo.cli._options import check_outputs, draw
    from skphylo.training import follow_recipe

    check_outputs([arguments.recipe], plot=arguments.plot)
    options = {"data": arguments.data, "only": arguments.only, "device": arguments.device}
    for path, history in follow_recipe(arguments.recipe, arguments.output, **options, verbose=True):
        say(f"wrote {path}")
        if arguments.plot:
            draw(arguments.plot, "plot_training", history)
