from .dmpnn import DMPNN as DMPNN
