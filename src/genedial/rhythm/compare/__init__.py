"""How rhythms differ between groups: gene by gene, and over many genes."""
