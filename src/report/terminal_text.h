#pragma once

#include "core/printable.h"
