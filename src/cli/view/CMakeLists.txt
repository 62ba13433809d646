unlost_add_viewer(view SOURCES main.c must.c orbit.c reach.c showcase.c stage.c
                  LIBRARIES unlost_scene unlost_graphene)
