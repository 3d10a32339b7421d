//! Choosing the networks to train, from the settings and from what the pairs need, and saying what was chosen.

use scumble_model::{DepthCurve, Network, plan::Wave};

use crate::{
    Event, Loss, Settings, TrainError, budget,
    recipe::{Brief, Recipe},
    shapes,
    survey::{Needs, Sight, Survey},
};

/// What the inputs have besides colour.
#[derive(Clone, Copy)]
pub(crate) struct Offered {
    pub depth: bool,
    /// 0 without guides.
    pub guide_channels: usize,
}

/// The limits within which a network is chosen.
pub(crate) struct Chooser<'a> {
    settings: &'a Settings,
    /// The recipe of the run that is being resumed.
    earlier: Option<&'a Recipe>,
    offered: Offered,
    brief: Brief,
}

impl<'a> Chooser<'a> {
    pub fn new(settings: &'a Settings, offered: Offered, earlier: Option<&'a Recipe>) -> Self {
        Self { settings, earlier, offered, brief: Brief::new(settings, earlier) }
    }

    /// Whether the choice hangs on a survey. Of the user's own layers, only the waves and the mirroring of levels do.
    pub fn needs_survey(&self) -> bool {
        let is_open = |network: &Network| !network.waves().is_empty() || network.plan().halvings() > 0;
        self.brief.loss != Loss::Paint && self.settings.network.as_ref().is_none_or(is_open)
    }

    /// The networks that fit, from the smallest. There is at least one.
    fn ladder(&self, survey: Option<&Survey>) -> Result<Vec<Network>, TrainError> {
        let mut needs = survey.map(|survey| survey.needs(self.brief.reach)).unwrap_or_default();
        // Noise can be ignored, and a step smoothed, only with the help of the neighbours.
        if (self.brief.steady > 0.0 || self.brief.motion > 0.0) && needs.sight == Sight::Colour {
            needs.sight = Sight::Near;
        }
        if let Some(given) = &self.settings.network {
            let found = (!given.waves().is_empty() && !needs.waves.is_empty()).then_some(&needs.waves);
            // Too many weights is all that can be wrong with other waves.
            let network = found.and_then(|waves| given.with_waves(waves).ok()).unwrap_or(given.clone());
            return self.fitting(vec![network], " for these layers");
        }
        if self.brief.loss == Loss::Paint {
            return self.fitting(shapes::cells(), " for a painted look");
        }
        // What doesn't fit is given up, the dearest first.
        let near = Needs { sight: Sight::Near, ..needs.clone() };
        self.fitting_for(&needs).or_else(|_| self.fitting_for(&near)).or_else(|_| self.fitting_for(&Needs::default()))
    }

    /// The network that is being resumed, or else one that stands in until the pairs have been surveyed. A resumed run
    /// keeps its layers, unless it is given new limits that lead to others.
    pub fn first(&self, survey: Option<&Survey>) -> Result<Network, TrainError> {
        let largest = |mut ladder: Vec<Network>| ladder.pop().expect("a ladder has a rung");
        let Some(earlier) = self.earlier else {
            return self.ladder(None).or_else(|error| self.grades().ok_or(error)).map(largest);
        };
        let has_same_limits = earlier.budget == self.brief.budget
            && earlier.max_cost == self.brief.max_cost
            && earlier.reach == self.brief.reach;
        if has_same_limits && self.settings.network.is_none() {
            return self.fitting(vec![earlier.network.clone()], " for these layers").map(largest);
        }
        let ladder = self.ladder(survey)?;
        Ok(if self.brief.goal.is_some() && ladder.contains(&earlier.network) {
            earlier.network.clone()
        } else {
            largest(ladder)
        })
    }

    /// The networks for colour alone, if any fit. Limits that leave room only for those are no fault until the pairs
    /// show that the look needs more.
    fn grades(&self) -> Option<Vec<Network>> {
        if self.settings.network.is_some() || self.brief.loss == Loss::Paint {
            return None;
        }
        self.fitting_for(&Needs { sight: Sight::Colour, ..Needs::default() }).ok()
    }

    /// The networks to start on, in order, after any that is being resumed.
    pub fn still_to_train(&self, survey: Option<&Survey>) -> Result<Vec<Network>, TrainError> {
        let Some(earlier) = self.earlier else {
            let mut ladder = self.ladder(survey)?;
            return Ok(if self.brief.goal.is_some() { ladder } else { ladder.split_off(ladder.len() - 1) });
        };
        // A run whose layers are on no rung was given them, and keeps to them.
        let ladder = if self.brief.goal.is_some() { self.ladder(survey).unwrap_or_default() } else { Vec::new() };
        Ok(ladder.into_iter().skip_while(|network| *network != earlier.network).skip(1).collect())
    }

    /// Those of our own shapes for these needs that fit.
    fn fitting_for(&self, needs: &Needs) -> Result<Vec<Network>, TrainError> {
        self.fitting(shapes::ladder(needs, self.offered.guide_channels > 0), "")
    }

    fn fitting(&self, mut networks: Vec<Network>, what: &'static str) -> Result<Vec<Network>, TrainError> {
        if self.brief.position {
            if networks[0].plan().has_cells() {
                return Err(TrainError::Unsuited { setting: "the screen position", suits: "layers" });
            }
            networks = networks.into_iter().map(Network::with_position).collect();
            if !networks[0].reads_position() {
                return Err(TrainError::NoRoomForPosition);
            }
        }
        let Offered { depth, guide_channels } = self.offered;
        let with_input =
            |network: Network| network.with_depth(depth.then_some(DepthCurve::Log)).with_guide(guide_channels);
        let networks =
            networks.into_iter().map(with_input).collect::<Result<_, _>>().map_err(TrainError::NoRoomForGuide)?;
        budget::fitting(networks, self.brief.budget, self.brief.max_cost, what)
    }

    /// Says what a survey led to, and what the look needs that this network lacks.
    pub fn announce(&self, survey: &Survey, network: &Network, observer: &mut dyn FnMut(Event)) {
        let needs = survey.needs(self.brief.reach);
        if self.settings.network.is_some() {
            match (network.waves().is_empty(), needs.waves.is_empty()) {
                (true, _) => {}
                (false, false) => observer(Event::Notice(format!("the network reads {}", describe(network)))),
                (false, true) => {
                    let warning = "the pairs show no pattern that is fixed to the screen, so the waves are arbitrary";
                    observer(Event::Warning(warning.into()));
                }
            }
            return;
        }
        let which = if self.brief.goal.is_some() { "networks, of which the largest" } else { "a network that" };
        observer(Event::Notice(format!("chose {which} reads {}", describe(network))));
        let mut lacking = Vec::new();
        if !needs.waves.is_empty() && network.waves().is_empty() {
            lacking.push("a pattern on the screen");
        }
        if needs.position && !network.reads_position() {
            lacking.push("the screen position");
        }
        match survey.plain_reach().filter(|_| network.plan().halvings() == 0) {
            Some(_) if self.brief.reach => lacking.push("things far away"),
            Some(pixels) => observer(Event::NeedsReach { pixels }),
            None => {}
        }
        if !lacking.is_empty() {
            let lacking = lacking.join(" and ");
            observer(Event::Warning(format!("the look depends on {lacking}, but the budget or cost leaves no room")));
        }
    }
}

/// What a network reads, in words.
pub(crate) fn describe(network: &Network) -> String {
    let plan = network.plan();
    let mut parts = vec![match (plan.halvings(), plan.radius()) {
        (0, 0) => "each pixel alone".to_owned(),
        (0, 1) => "1 pixel each way".to_owned(),
        (0, radius) => format!("{radius} pixels each way"),
        (1, radius) => format!("{radius} pixels each way, through 1 level"),
        (levels, radius) => format!("{radius} pixels each way, through {levels} levels"),
    }];
    if network.makes_marks() {
        parts.push("grain at each level".into());
    }
    match network.guide_channels() {
        0 => {}
        1 => parts.push("a guide's first channel".into()),
        channels => parts.push(format!("{channels} channels of a guide")),
    }
    if network.reads_position() {
        parts.push("the screen position".into());
    }
    if !network.waves().is_empty() {
        let waves: Vec<String> = network.waves().iter().map(Wave::to_string).collect();
        parts.push(format!("waves of {}", waves.join(", ")));
    }
    parts.join(", and ")
}
