"""Whether a profile's messages can be expected to go through the running relay."""

from __future__ import annotations

from ltbias_gui.backends import BACKENDS
from ltbias_gui.formats.destinations import Frontend, through_relay, with_server
from ltbias_gui.library.delivery import linking, relaying
from ltbias_gui.library.delivery.activity import Activity, host_of
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.link.handover import Delivery
from ltbias_gui.profile import Profile
from ltbias_gui.servers.cost import is_hosted, may_cost_money


def relay_destination(library: Library, activity: Activity, profile: Profile) -> str:
    """The destination to plan for in place of the profile's own, or "" where nothing is rewound.

    What has happened outranks what the profile's settings suggest.
    """
    own, by_hand = destination_of(profile), relaying.by_hand(library)
    used = [each for each in activity.exchanges if each.profile == profile.key and not each.is_old]
    if used:
        last = used[-1]
        serving = activity.serving(last)
        is_rewound = last.delivery is Delivery.RELAY and last.rewindable and not last.unwatched
    elif by_hand.server and by_hand.profile == profile.key:
        serving = activity.servers.get(host_of(by_hand.server))
        is_rewound = not may_cost_money(by_hand.server) or relaying.cap(library, by_hand.server) > 0
    else:
        serving = next((s for s in activity.servers.values() if s.profile == profile.key), None)
        is_paid = (own.server and own.server.paid) or is_hosted(profile.model, behind_gateway=False)
        is_rewound = (
            not is_paid
            and own.reaches_relay
            and own.in_sillytavern
            and _is_linked(library, profile)
        )
    backend = BACKENDS.get(serving.backend) if serving else None
    if not is_rewound or (serving and backend and not serving.rewinds):
        return ""
    return (with_server(Frontend.RELAY, backend) or through_relay(own)).id


def _is_linked(library: Library, profile: Profile) -> bool:
    return linking.used_for(library, profile, library.profiles.listing().profiles) is not None
