/* An intrusive, circular, doubly linked list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ul_link {
    struct ul_link *next, *previous;
} ul_link;

#define UL_CONTAINER(link, type, member) ((type *)(void *)((char *)(link) - offsetof(type, member)))

/* The loop's body may remove `link`, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is declared. */
#define UL_LIST_EACH(link, list)                                                                   \
    for (ul_link *link = (list)->next, *link##_next = (link)->next; (link) != (list);              \
         (link) = link##_next, link##_next = (link)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void ul_list_init(ul_link *list)
{
    list->next = list->previous = list;
}

static inline bool ul_list_is_empty(const ul_link *list)
{
    return list->next == list;
}

static inline void ul_list_append(ul_link *list, ul_link *link)
{
    *link = (ul_link){.next = list, .previous = list->previous};
    list->previous->next = link;
    list->previous = link;
}

/* A zeroed link is in no list. */
static inline bool ul_link_is_listed(const ul_link *link)
{
    return link->next != NULL;
}

static inline void ul_link_remove(ul_link *link)
{
    if (!ul_link_is_listed(link))
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (ul_link){0};
}

/* The list must not be empty. */
static inline ul_link *ul_list_take_first(ul_link *list)
{
    ul_link *first = list->next;
    list->next = first->next;
    list->next->previous = list;
    *first = (ul_link){0};
    return first;
}
