# Models of the shared-memory protocol, searched in full by spin. See team.pml.

# model(NAME holds|asserts|hangs MODEL [DEFINITION]...): spin must find no fault, a failed assertion
# or a hang.
function(model name expected file)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME model.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${expected}
    ${CMAKE_CURRENT_SOURCE_DIR}/${file}.pml ${ARGN})
  set_tests_properties(model.${name} PROPERTIES LABELS "any-host;long" TIMEOUT 900)
endfunction()

# large_model(NAME MODEL [DEFINITION]...): a model that must hold, and whose search is long enough to
# need an optimized build and compressed states.
function(large_model name)
  model(${name} holds ${ARGN})
  set_tests_properties(model.${name} PROPERTIES ENVIRONMENT "PAN_FLAGS=-O1 -DCOLLAPSE")
endfunction()

# broken(FAULT asserts|hangs MODEL [DEFINITION]...): spin must find the planted fault.
function(broken fault expected file)
  string(TOLOWER ${fault} name)
  model(finds.${name} ${expected} ${file} BROKEN_${fault} ${ARGN})
endfunction()

model(ring holds ring RANKS=2 CALLS=2 ROUNDS=2)
model(ring_of_three holds ring RANKS=3 CALLS=1 ROUNDS=1)
model(endless holds endless)
model(cells holds cells)
model(migrating holds ring RANKS=2 CALLS=2 ROUNDS=1 MIGRATING)
model(composition holds composition CALLS=2)
model(reuse holds reuse)
model(late holds late)

large_model(ring_for_longer ring RANKS=2 CALLS=3 ROUNDS=2)
large_model(ring_of_three_for_longer ring RANKS=3 CALLS=2 ROUNDS=1 ONLY_SHORT)
large_model(waking waking)
large_model(two_cells cells CELLS=2)
large_model(migrating_between_threads cells MIGRATING)

broken(SEQUENCE_BEFORE_DATA asserts endless)
broken(DONE_BEFORE_READING asserts endless)
broken(SLOT_REUSED_UNREAD hangs endless)
broken(PLAIN_COMPARISON hangs endless)
broken(FLOOR_FROM_ONE_READER hangs ring RANKS=3 CALLS=2 ROUNDS=1)
broken(CELL_OF_OTHER_TEAM asserts cells)
broken(OWN_POST_READ_LATER asserts cells)
broken(OVERFLOW_FREED_UNREAD asserts cells)
broken(WAIT_FOR_CELL hangs cells)
broken(MIGRATING_KEPT_AT_PEEK asserts cells MIGRATING)
broken(MIGRATING_TO_MANY asserts ring RANKS=3 CALLS=2 ROUNDS=1 MIGRATING)
broken(CHANNEL_REUSED_UNREAD hangs reuse)
broken(START_NOT_BEYOND_ALL asserts reuse)
broken(PASS_WAITS_FOR_ALL hangs late)
broken(ROOT_LEAVES_EARLY hangs late)
broken(OLD_PASS_TAKEN hangs late)
broken(SINGLE_COPY_NOT_AWAITED asserts late)
broken(STAGES_AS_THEY_COME hangs composition CALLS=1)
broken(DOWN_BEFORE_ARRIVAL asserts composition CALLS=1)
broken(MOVE_WAKES_NOBODY hangs waking)
broken(NO_LOOK_AFTER_REQUEST hangs waking)
broken(TICKET_AFTER_LOOK hangs waking)
broken(VISIT_NOT_COUNTED hangs waking)
broken(CALL_LOST_IN_SLEEP hangs waking)
