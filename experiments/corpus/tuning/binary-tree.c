/* Insertion into a search tree, then a recursive walk. */
#include "corpus.h"

typedef struct node {
    struct node *children[2];
    uint64_t key;
} node;

static node nodes[1500];

/* NOLINTNEXTLINE(misc-no-recursion) */
static uint64_t walk(const node *tree)
{
    return tree == NULL ? 1 : 3 * walk(tree->children[0]) + (tree->key ^ walk(tree->children[1]));
}

uint64_t work(void)
{
    node *root = NULL;
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes; i++) {
        nodes[i].key = random_word();
        node **place = &root;
        while (*place != NULL)
            place = &(*place)->children[nodes[i].key > (*place)->key];
        *place = &nodes[i];
    }
    return walk(root);
}
