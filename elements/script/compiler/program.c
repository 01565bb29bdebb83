/* Runs the compiler's passes. */
#include "program.h"

#include "prelude.pix.h"

static void
run_passes (Program *program, const char *text, const ProgramOptions *options, GArray *parameters)
{
  Arena *arena = &program->arena;
  Syntax syntax = { arena_list (arena), arena_list (arena) };

  script_parse (arena, script_lex (arena, prelude_pix, TRUE), &syntax);
  script_parse (arena, script_lex (arena, text, FALSE), &syntax);
  script_check (program, &syntax, options, parameters);
  script_infer_types (program);
  script_order (program);
  FOR_EACH (Step, step, program->order) {
    if (step->loop)
      script_generate (program, step);
  }
}

gboolean
program_compile (Program *program, const char *origin, const char *text,
    const ProgramOptions *options, GArray *parameters, GError **error)
{
  Arena *arena = &program->arena;

  *program = (Program){ .mark = 0 };
  arena_init (arena, origin);
  program->expressions = arena_list (arena);
  program->steps = arena_list (arena);
  program->order = arena_list (arena);
  program->results = arena_list (arena);
  program->exports = arena_list (arena);
  if (setjmp (arena->escape)) {
    g_propagate_error (error, g_steal_pointer (&program->arena.error));
    return FALSE;
  }
  run_passes (program, text, options, parameters);
  return TRUE;
}

void
program_clear (Program *program)
{
  arena_clear (&program->arena);
}
