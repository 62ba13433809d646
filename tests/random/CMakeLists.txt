file(GLOB analysis_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/layer/shaders/*.c)
add_executable(random_programs ${analysis_sources}
  books.c stores.c compute.c draws.c formats.c groups.c main.c maps.c misuse.c objects.c pipelines.c program.c
  queue.c readback.c render.c resources.c shaders.c transcript.c transfers.c trial.c)
target_link_libraries(random_programs PRIVATE test_support unlost_checked)
set_target_properties(random_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The program sets these itself, so that one command repeats a seed outside ctest.
list(JOIN UNLOST_TEST_ENVIRONMENT "\",\"" environment)
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS "TEST_ENVIRONMENT=\"${environment}\"")

add_test(NAME random_programs COMMAND random_programs 1 60)
add_test(NAME random_programs_are_deterministic COMMAND random_programs --bare 1 15)
# It binds a blank texture without using it, and destroys it.
add_test(NAME random_program_9862 COMMAND random_programs 9862)
# In about half of their runs, the device's thread meets a second loss just as a poll has recovered.
set(second_losses)
foreach(seed 20983 21283 22047)
  add_test(NAME random_program_${seed} COMMAND random_programs ${seed})
  list(APPEND second_losses random_program_${seed})
endforeach()
set_tests_properties(random_programs random_programs_are_deterministic random_program_9862
                     ${second_losses} PROPERTIES
                     ENVIRONMENT "${UNLOST_TEST_ENVIRONMENT}" TIMEOUT 900)
