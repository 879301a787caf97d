#include "symbols/settings.h"

SymbolSettings symbol_settings;
