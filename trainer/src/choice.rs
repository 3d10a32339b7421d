//! Choosing the networks to train, from the settings and from what the pairs need, and saying what was chosen.

use scumble_model::{DepthCurve, Network, plan::Wave};

use crate::{
    Event, Settings, TrainError, budget,
    recipe::Recipe,
    shapes,
    survey::{Needs, Sight, Survey},
};

/// The limits within which a network is chosen.
pub(crate) struct Chooser<'a> {
    settings: &'a Settings,
    /// The recipe of the run that is being resumed.
    earlier: Option<&'a Recipe>,
    depth: Option<DepthCurve>,
    budget: usize,
    may_reach: bool,
}

impl<'a> Chooser<'a> {
    pub fn new(settings: &'a Settings, has_depth: bool, earlier: Option<&'a Recipe>) -> Self {
        Self {
            settings,
            earlier,
            depth: has_depth.then_some(DepthCurve::Log),
            budget: settings.budget.or(earlier.map(|it| it.budget)).unwrap_or(budget::DEFAULT),
            may_reach: settings.reach || earlier.is_some_and(|it| it.reach),
        }
    }

    /// Whether the choice hangs on a survey. Of the user's own layers, only the waves and the mirroring of levels do.
    pub fn needs_survey(&self) -> bool {
        self.settings
            .network
            .as_ref()
            .is_none_or(|network| !network.waves().is_empty() || network.plan().halvings() > 0)
    }

    /// The networks that fit, from the smallest. There is at least one.
    fn ladder(&self, survey: Option<&Survey>) -> Result<Vec<Network>, TrainError> {
        let needs = survey.map(|survey| survey.needs(self.may_reach)).unwrap_or_default();
        if let Some(given) = &self.settings.network {
            let found = (!given.waves().is_empty() && !needs.waves.is_empty()).then_some(&needs.waves);
            // Too many weights is all that can be wrong with other waves.
            let network = found.and_then(|waves| given.with_waves(waves).ok()).unwrap_or(given.clone());
            return self.fitting(vec![network], " for these layers");
        }
        // What doesn't fit is given up, the dearest first.
        let near = Needs { sight: Sight::Near, ..needs.clone() };
        let fitting = |needs: &Needs| self.fitting(shapes::ladder(needs), "");
        fitting(&needs).or_else(|_| fitting(&near)).or_else(|_| fitting(&Needs::default()))
    }

    /// The one network to train, unless there is a goal. A resumed run keeps its layers, unless it is given new limits.
    pub fn largest(&self, survey: Option<&Survey>) -> Result<Network, TrainError> {
        let settings = self.settings;
        let has_same_limits = |earlier: &&Recipe| {
            earlier.budget == self.budget && earlier.reach == self.may_reach && settings.max_cost.is_none()
        };
        let mut ladder = match self.earlier.filter(has_same_limits) {
            Some(earlier) if settings.network.is_none() => {
                self.fitting(vec![earlier.network.clone()], " for these layers")?
            }
            _ => self.ladder(survey)?,
        };
        Ok(ladder.pop().expect("a ladder has a rung"))
    }

    /// The networks to start on, in order, after any that is being resumed.
    pub fn still_to_train(&self, survey: Option<&Survey>, has_goal: bool) -> Result<Vec<Network>, TrainError> {
        match (self.earlier, has_goal) {
            (None, false) => Ok(vec![self.largest(survey)?]),
            (None, true) => self.ladder(survey),
            (Some(earlier), true) => {
                let mut ladder = self.ladder(survey).unwrap_or_default();
                // A run whose layers are on no rung was given them, and keeps to them.
                if !ladder.contains(&earlier.network) {
                    ladder.clear();
                }
                ladder.retain(|network| network.weight_count() > earlier.network.weight_count());
                Ok(ladder)
            }
            (Some(_), false) => Ok(Vec::new()),
        }
    }

    fn fitting(&self, mut networks: Vec<Network>, what: &'static str) -> Result<Vec<Network>, TrainError> {
        if self.settings.position {
            networks = networks.into_iter().map(Network::with_position).collect();
            if !networks[0].reads_position() {
                return Err(TrainError::NoRoomForPosition);
            }
        }
        let networks = networks.into_iter().map(|network| network.with_depth(self.depth)).collect();
        budget::fitting(networks, self.budget, self.settings.max_cost, what)
    }

    /// Says what a survey led to, and what the look needs that this network lacks.
    pub fn announce(&self, survey: &Survey, network: &Network, observer: &mut dyn FnMut(Event)) {
        let needs = survey.needs(self.may_reach);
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
        let which = if self.settings.goal.is_some() { "networks, of which the largest" } else { "a network that" };
        observer(Event::Notice(format!("chose {which} reads {}", describe(network))));
        let mut lacking = Vec::new();
        if !needs.waves.is_empty() && network.waves().is_empty() {
            lacking.push("a pattern on the screen");
        }
        if needs.position && !network.reads_position() {
            lacking.push("the screen position");
        }
        match survey.plain_reach().filter(|_| network.plan().halvings() == 0) {
            Some(_) if self.may_reach => lacking.push("things far away"),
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
    if network.reads_position() {
        parts.push("the screen position".into());
    }
    if !network.waves().is_empty() {
        let waves: Vec<String> = network.waves().iter().map(Wave::to_string).collect();
        parts.push(format!("waves of {}", waves.join(", ")));
    }
    parts.join(", and ")
}
