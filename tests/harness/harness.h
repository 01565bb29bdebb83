/* Everything that a test program includes. */
#pragma once

#include "compare.h"
#include "driver.h"
#include "layout.h"
#include "picture.h"
#include "stream.h"
#include "suite.h"
