unlost_add_viewer(view SOURCES main.c orbit.c showcase.c stage.c LIBRARIES unlost_scene unlost_graphene)
