from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from conversations.models import Judgement, Message, Role
from conversations.services.judging import request_judgement
from guardian.refusals import Refusal


@require_http_methods(["GET", "POST"])
def judgement(request: HttpRequest, reply_id: int) -> HttpResponse:
    """The judge's card on a reply's page. A POST is "Judge now"."""
    reply = get_object_or_404(Message.objects.select_related("bot"), pk=reply_id, role=Role.ASSISTANT)
    if request.method == "POST":
        try:
            request_judgement(reply)
        except Refusal as refusal:
            return HttpResponse(refusal.message, "text/plain; charset=utf-8", refusal.status)
    if "HX-Request" not in request.headers:
        return redirect(reply)
    if request.method == "GET" and Judgement.objects.filter(message=reply, state=Judgement.State.FAILED).exists():
        # The reply is flagged now, so the rest of its page has a finding and review buttons to show.
        return HttpResponseClientRefresh()
    return render(request, "replies/_judgement.html", {"message": reply})


urlpatterns = [path("replies/<int:reply_id>/judgement/", judgement, name="judgement")]
