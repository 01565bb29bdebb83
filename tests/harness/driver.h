/* Keeps the driver from unloading between one pipeline of a test and the next. */
#pragma once

/* Holds an idle context, which no spy sees, until the process ends. PoCL reads its library of
 * built-in functions anew after its last context has gone, which is over a third of a compile, and
 * a GPU's driver starts over. Call it once the test has used OpenCL, and so has set its variables.
 */
void test_hold_driver (void);
