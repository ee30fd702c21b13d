// The link to ltbias. It talks to SillyTavern's own server only.

import { checkWaitingBans, offerBans } from "./bans.js";
import { profileInUse } from "./deciding.js";
import { markerOf } from "./marking.js";
import { addPanel, offerProfiles, showSkipped } from "./panel.js";
import { forgetServers } from "./probe.js";
import { repairControl, startRepair } from "./repair.js";
import { finderFor, followReplies, showStoredReplies } from "./replies.js";
import { beforePrompt, followRequests } from "./sending.js";

async function showProfile() {
    const found = await profileInUse();
    offerProfiles(found);
    showSkipped(found.profile ? markerOf(found.profile).skipped : []);
}

const { eventSource, eventTypes } = SillyTavern.getContext();
globalThis.ltbiasBeforePrompt = beforePrompt; // by the name that manifest.json gives
eventSource.on(eventTypes.ONLINE_STATUS_CHANGED, forgetServers);
followRequests();
followReplies();
offerBans();
startRepair({ finderFor });
// What fails here is reported with the next message.
addPanel(() => Promise.allSettled([showProfile(), showStoredReplies(), checkWaitingBans()]), repairControl());
checkWaitingBans();
