// Feeds a parsed Firefox profile to the builder. It borrows everything.
#ifndef TRACED_FORMATS_FIREFOX_REPLAY_H
#define TRACED_FORMATS_FIREFOX_REPLAY_H

#include "formats/firefox/profile.h"
#include "formats/reader.h"

bool firefox_replay(const Reading *reading, const FirefoxProfile *profile);

#endif
