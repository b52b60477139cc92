from .gat import GAT as GAT
from .gcn import GCN as GCN
from .mpnn import MPNN as MPNN
